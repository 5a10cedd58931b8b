-- A cached list is one string: a 32-byte header, then 8-byte ids in the order they were pushed.
--   1-8    the version of the timeline that it was made for
--   9-16   the start of the replication id of the store that it was made in
--   17-24  the ticket of the request that is filling it, or zeros once it is filled
--   25-32  the floor: the list holds every id of the timeline from there up to now
local HEADER = 32
local FILLED = string.rep('\0', 8)

-- Lua's numbers hold an id's 48 bits of milliseconds, but not all 64, so floors are whole ones.
local function milliseconds(list, position)
  return (struct.unpack('>I6', list, position))
end

local function floor_at(ms)
  return struct.pack('>I6I2', ms, 0)
end

