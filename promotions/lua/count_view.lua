-- Counts a view of campaign ARGV[1] for a reader (KEYS[1], which lasts until ARGV[3]) and as an
-- impression (field ARGV[4] of KEYS[2]). Returns 0 if that would pass the cap, ARGV[2].
if tonumber(redis.call('HGET', KEYS[1], ARGV[1]) or 0) >= tonumber(ARGV[2]) then
  return 0
end
redis.call('HINCRBY', KEYS[1], ARGV[1], 1)
redis.call('EXPIREAT', KEYS[1], ARGV[3])
redis.call('HINCRBY', KEYS[2], ARGV[4], 1)
return 1
