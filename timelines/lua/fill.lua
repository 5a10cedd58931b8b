-- Puts the ids in ARGV[3], whole from floor ARGV[2], under those pushed since the list was planted.
-- If ticket ARGV[1] is gone, so may some of those pushes be, and nothing is stored.
local list = redis.call('GET', KEYS[1])
if not list or string.sub(list, 17, 24) ~= ARGV[1] then
  return false
end

local floor = floor_at(math.max(milliseconds(list, 25), milliseconds(ARGV[2], 1)))
list = string.sub(list, 1, 16) .. FILLED .. floor .. ARGV[3] .. string.sub(list, HEADER + 1)
redis.call('SET', KEYS[1], list, 'EX', ARGV[4])
return list
