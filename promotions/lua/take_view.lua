-- Counts a view of the first campaign that the reader fits and has not seen too often today, and
-- returns its id. Returns 0 if there is none, and -1 if their fits must be worked out first.
local fits_key, views_key, impressions_key = unpack(KEYS)
local ranked, stamp, cap, day = ARGV[1], ARGV[2], tonumber(ARGV[3]), ARGV[4]

local fits = redis.call('GET', fits_key) or '' -- "stamp: id id "
for is_targeted, id in string.gmatch(ranked, '(%*?)(%d+)') do
  if is_targeted == '*' and string.match(fits, '^%d+') ~= stamp then
    return -1
  end
  if (is_targeted == '' or string.find(fits, ' ' .. id .. ' ', 1, true))
      and tonumber(redis.call('HGET', views_key, id) or 0) < cap then
    redis.call('HINCRBY', views_key, id, 1)
    redis.call('EXPIREAT', views_key, (day + 1) * 86400)
    redis.call('HINCRBY', impressions_key, id .. ':' .. day, 1)
    return tonumber(id)
  end
end
return 0
