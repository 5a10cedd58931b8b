-- Counts a read of the list at KEYS[1], and returns the list if it is for this version.
-- Otherwise plants an empty one, which takes pushes while the holder of the ticket fills it.
local version, ticket, keep_seconds, fill_seconds = ARGV[1], ARGV[2], ARGV[3], ARGV[4]
local reads_in_a_rate = tonumber(ARGV[5])

local function count_read(list)
  local now = now_ms()
  if not list then
    return struct.pack('>I6I2', now, 1)
  end
  local since, reads = struct.unpack('>I6I2', list, 25)
  if reads < reads_in_a_rate then
    return struct.pack('>I6I2', since, reads + 1)
  end
  -- Forget one read, and its share of the time.
  return struct.pack('>I6I2', since + math.floor((now - since) / reads), reads)
end

local identity = version .. history()
local list = redis.call('GET', KEYS[1])

if not list or string.sub(list, 1, 16) ~= identity then
  list = identity .. ticket .. count_read(list) .. floor_at(0)
  redis.call('SET', KEYS[1], list, 'EX', fill_seconds)
elseif string.sub(list, 17, 24) == FILLED then
  redis.call('SETRANGE', KEYS[1], 24, count_read(list))
  redis.call('EXPIRE', KEYS[1], keep_seconds)
end
return list
