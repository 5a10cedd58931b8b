-- Returns the list at KEYS[1] if it is for version ARGV[1], keeping it for ARGV[3] seconds more.
-- Otherwise plants an empty one, which takes pushes while the holder of ticket ARGV[2] fills it.
local store = string.match(redis.call('INFO', 'replication'), 'master_replid:(........)')
local identity = ARGV[1] .. store
local list = redis.call('GET', KEYS[1])

if not list or string.sub(list, 1, 16) ~= identity then
  list = identity .. ARGV[2] .. floor_at(0)
  redis.call('SET', KEYS[1], list, 'EX', ARGV[4])
elseif string.sub(list, 17, 24) == FILLED then
  redis.call('EXPIRE', KEYS[1], ARGV[3])
end
return list
