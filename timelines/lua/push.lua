-- Appends entries to each of the lists that exists, and trims any past ARGV[1] entries to ARGV[2].
-- The other arguments are pairs: some entries, and how many of the next keys get them.
local longest = HEADER + 8 * tonumber(ARGV[1])
local kept = tonumber(ARGV[2])
local NOTE, STEPS = 2 ^ 47, 2 ^ 28

-- Entries come out of order, so the floor must rise above the highest of those dropped.
local function trim(key)
  local list = redis.call('GET', key)
  local floor = milliseconds(list, FLOOR)
  local excess = (#list - HEADER) / 8 - kept
  local position = HEADER + 1
  local latest_notes = {}
  while excess > 0 and position < #list do
    local ms = milliseconds(list, position)
    if ms < NOTE then
      floor = math.max(floor, ms + 1)
      excess = excess - 1
    else
      local high, low = struct.unpack('>I4I4', list, position)
      local author, ends = high * 16 + math.floor(low / STEPS), (low % STEPS + 1) * 16384
      local other = latest_notes[author]
      if other then
        excess = excess - 1
      end
      if not other or other.ends < ends then
        latest_notes[author] = {ends = ends, entry = string.sub(list, position, position + 7)}
      end
    end
    position = position + 8
  end

  local notes, last_end = {}, floor
  for _, note in pairs(latest_notes) do
    if note.ends > floor then
      notes[#notes + 1] = note.entry
      last_end = math.max(last_end, note.ends)
    end
  end
  if #notes > kept / 2 then -- the reader pulls nearly everyone, so let SQL answer until they end
    notes, floor = {}, last_end
  end
  local header = string.sub(list, 1, FLOOR - 1) .. floor_at(floor)
  redis.call('SET', key, header .. table.concat(notes) .. string.sub(list, position), 'KEEPTTL')
end

local call, first = redis.call, 1
for pair = 3, #ARGV, 2 do
  local entries, last = ARGV[pair], first + ARGV[pair + 1] - 1
  -- One call answers for a whole run of keys when all of them have a list, or none has.
  for from = first, last, 50 do
    local to = math.min(from + 49, last)
    local existing = call('EXISTS', unpack(KEYS, from, to))
    local all_exist = existing == to - from + 1
    for index = from, existing > 0 and to or 0 do
      local key = KEYS[index]
      if (all_exist or call('EXISTS', key) == 1) and call('APPEND', key, entries) > longest then
        trim(key)
      end
    end
  end
  first = last + 1
end
