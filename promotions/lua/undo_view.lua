-- Takes back what take_view.lua counted. The impression may have been saved, and then goes below 0.
local views_key, impressions_key = unpack(KEYS)
local id, day = unpack(ARGV)

if redis.call('HINCRBY', views_key, id, -1) <= 0 then
  redis.call('HDEL', views_key, id)
end
if redis.call('HINCRBY', impressions_key, id .. ':' .. day, -1) == 0 then
  redis.call('HDEL', impressions_key, id .. ':' .. day)
end
