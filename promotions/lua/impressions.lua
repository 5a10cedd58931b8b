-- Returns each hash of impressions, as fields and counts in turn. With "take", also empties it.
local hashes = {}
for place, name in ipairs(KEYS) do
  hashes[place] = redis.call('HGETALL', name)
  if ARGV[1] == 'take' then
    redis.call('DEL', name)
  end
end
return hashes
