-- The sliding window; see SlidingWindowUsage. u.entries is a string of (time, permits) pairs, 16 bytes each.
local log = { load = 0, take = 0, release = 0, refund = 0, keepAfter = 0, save = 0 }

function log.load(u, q, value, now)
  if not value then
    u.at, u.used, u.entries = now, 0, ''
    return true
  end
  local length = #value
  if length < 16 or length % 16 ~= 0 or length > 4096 then return false end
  local at, used, first = read('<dd', value)
  if not valid(at, used) then return false end
  local time = now > at and now or at
  while first < length do
    local charged, permits = read('<dd', value, first)
    if not (valid(charged, permits) and charged <= at and permits > 0 and permits <= used) then return false end
    if charged + q.period > time then break end
    used, first = used - permits, first + 16
  end
  u.at, u.used, u.entries, u.keptUntil = time, used, value:sub(first), at + q.period
  return first < length or used == 0
end

local function together(q, time, other)
  local slice = floor(q.period / 100)
  return time - time % slice == other - other % slice
end

local function holds(u, q, charged, time)
  return charged == time or (q.count > 100 or #u.entries >= 1600) and together(q, charged, time)
end

local function takeLate(u, q, permits, time)
  local entries, after = u.entries, #u.entries
  local before = after
  u.used = u.used + permits
  while after > 0 do
    local charged, held = read('<dd', entries, after - 15)
    if together(q, charged, time) then before, time, permits = after - 16, max(time, charged), permits + held break end
    if charged <= time then break end
    after, before = after - 16, after - 16
  end
  u.entries = entries:sub(1, before) .. pack('<dd', time, permits) .. entries:sub(after + 1)
end

function log.take(u, q, permits, age)
  if age > 0 then return age < q.period and takeLate(u, q, permits, u.at - age) end
  local entries, length = u.entries, #u.entries
  u.used = u.used + permits
  if length > 0 then
    local charged, before = read('<dd', entries, length - 15)
    if holds(u, q, charged, u.at) then
      entries, permits = entries:sub(1, -17), permits + before
    end
  end
  u.entries = entries .. pack('<dd', u.at, permits)
end

local function reduce(u, entry, permits)
  local charged, before = read('<dd', u.entries, entry)
  local rest = permits < before and pack('<dd', charged, before - permits) or ''
  u.used, u.entries = u.used - min(permits, before), u.entries:sub(1, entry - 1) .. rest .. u.entries:sub(entry + 16)
end

function log.release(u, _, permits)
  local target = u.used - permits
  while u.used > target and #u.entries > 0 do reduce(u, #u.entries - 15, u.used - target) end
end

function log.refund(u, q, cost, at)
  if at + q.period <= u.at then return end
  for entry = 1, #u.entries, 16 do
    local charged = read('<d', u.entries, entry)
    if charged >= at then
      if holds(u, q, charged, at) then reduce(u, entry, cost) end
      return
    end
  end
end

function log.keepAfter(u, _, time)
  while #u.entries > 0 and read('<d', u.entries) <= time do reduce(u, 1, u.used) end
  return #u.entries > 0
end

function log.save(u, q)
  return pack('<dd', u.at, u.used) .. u.entries, q.period
end

return log
