-- Puts a feed first among the opened ones at KEYS[1]: the one given, or else any that waits at
-- KEYS[2]. If none was given, it returns the first.
local given, most, keep_seconds = ARGV[1], tonumber(ARGV[2]), ARGV[3]

local waiting = redis.call('GETDEL', KEYS[2])
local feed = given ~= '' and given or waiting
if feed then
  redis.call('LPUSH', KEYS[1], feed)
  redis.call('LTRIM', KEYS[1], 0, most - 1)
end
redis.call('EXPIRE', KEYS[1], keep_seconds)
return given == '' and (feed or redis.call('LINDEX', KEYS[1], 0))
