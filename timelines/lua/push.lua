-- Appends the ids in ARGV[1] to each list that exists, and trims any past ARGV[2] ids to ARGV[3].
local ids = ARGV[1]
local longest = HEADER + 8 * tonumber(ARGV[2])
local kept = 8 * tonumber(ARGV[3])

-- Ids arrive out of order, so the floor must rise above the highest of those dropped.
local function trim(key)
  local list = redis.call('GET', key)
  local floor = milliseconds(list, 25)
  for position = HEADER + 1, #list - kept, 8 do
    floor = math.max(floor, milliseconds(list, position) + 1)
  end
  local trimmed = string.sub(list, 1, 24) .. floor_at(floor) .. string.sub(list, -kept)
  redis.call('SET', key, trimmed, 'KEEPTTL')
end

for _, key in ipairs(KEYS) do
  local length = redis.call('APPEND', key, ids)
  if length == #ids then
    redis.call('DEL', key) -- there was no list: cheaper to undo than to ask each time
  elseif length > longest then
    trim(key)
  end
end
