-- Puts the entries from SQL under those pushed since the list at KEYS[1] was planted.
-- If the ticket is gone, so may some of those pushes be, and nothing is stored.
local ticket, their_floor, entries, keep_seconds = ARGV[1], ARGV[2], ARGV[3], ARGV[4]

local list = redis.call('GET', KEYS[1])
if not list or string.sub(list, 17, 24) ~= ticket then
  return false
end

local floor = floor_at(math.max(milliseconds(list, FLOOR), milliseconds(their_floor, 1)))
local header = string.sub(list, 1, 16) .. FILLED .. string.sub(list, 25, 32) .. floor
list = header .. entries .. string.sub(list, HEADER + 1)
redis.call('SET', KEYS[1], list, 'EX', keep_seconds)
return list
