-- A reader's cached audiences (KEYS[1]), and the campaigns in their views (KEYS[2]) that have been
-- shown ARGV[1] times.
local views, capped = redis.call('HGETALL', KEYS[2]), {}
for i = 1, #views, 2 do
  if tonumber(views[i + 1]) >= tonumber(ARGV[1]) then
    capped[#capped + 1] = tonumber(views[i])
  end
end
return {redis.call('GET', KEYS[1]) or '', capped}
