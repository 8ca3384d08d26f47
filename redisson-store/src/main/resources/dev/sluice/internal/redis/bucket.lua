-- The token bucket and the leaky bucket; see BucketUsage.
local bucket = { micros = 0, load = 0, take = 0, release = 0, refund = 0, save = 0 }

local function settle(u, q)
  if u.used <= 0 then u.used, u.progress, u.pace, u.taken, u.since = 0, 0, q.pace, 0, u.at end
end

function bucket.micros(pace)
  local code = pace - UNKNOWN_PACE
  return math.ldexp(2 ^ 32 + code % 2 ^ 32, floor(code / 2 ^ 32) - 64)
end

-- How many permits still drain at a stored pace that differs from the quota's, and that pace in microseconds.
local function permitsAtOldPace(q, pace, used)
  if pace == UNKNOWN_PACE then return 0, 0 end
  return pace > q.pace and used or max(0, used - q.capacity), bucket.micros(pace)
end

function bucket.load(u, q, value, now)
  if not value then
    u.at, u.used, u.progress, u.pace, u.storedPace, u.taken, u.since = now, 0, 0, q.pace, q.pace, 0, now
    return true
  end
  if #value ~= 48 then return false end
  local at, used, fraction, pace, taken, since = read('<dddddd', value)
  if not (valid(at, used) and valid(since, pace) and fraction >= 0 and fraction < 1 and taken >= 0 and taken < WRAP) then
    return false
  end
  local time, period = now > at and now or at, q.period
  local elapsed, progress = time - at, fraction * period + 0.5
  progress = progress < period and progress - progress % 1 or period - 1
  if pace == q.pace then
    u.pace, u.keptUntil = pace, at + used * period / q.count
  else
    pace = max(pace, UNKNOWN_PACE)
    u.pace = min(pace, q.pace)
    local permits, micros = permitsAtOldPace(q, pace, used)
    if permits > 0 then
      local needed = min(math.ceil((permits - fraction) * micros), 73050 * DAY)
      if elapsed < needed then
        local drained = fraction + elapsed / micros
        local whole = min(floor(drained), permits - 1)
        used, elapsed, progress = used - whole, 0, min(floor((drained - whole) * period), period - 1)
      else
        used, elapsed, progress = used - permits, elapsed - needed, 0
      end
    end
  end
  local drained, remainder = divide(elapsed, q.count, progress, period)
  if drained < used then
    u.at, u.used, u.progress, u.storedPace, u.taken, u.since = time, used - drained, remainder, pace, taken, since
  else
    u.at, u.used, u.progress, u.pace, u.storedPace, u.taken, u.since = time, 0, 0, q.pace, pace, 0, time
  end
  return true
end

function bucket.take(u, q, permits)
  u.used, u.taken = u.used + permits, (u.taken + permits) % WRAP
  if u.used <= q.capacity then u.pace = q.pace end
end

function bucket.release(u, q, permits)
  u.used = u.used - permits
  settle(u, q)
end

function bucket.refund(u, q, cost, at, mark)
  if at < u.since or at > u.at then return end
  local later = (u.taken - mark) % WRAP
  if q.leaky then
    if later == 0 then u.used, u.taken = u.used - cost, (u.taken - cost) % WRAP end
  elseif u.used - cost > later then
    u.used = u.used - cost
  else
    local drained, remainder = divide(u.at - at, q.count, 0, q.period)
    if drained < cost then
      u.used, u.progress = u.used + drained - cost, u.progress - remainder
      if u.progress < 0 then u.used, u.progress = u.used + 1, u.progress + q.period end
    end
    if later < u.used then u.used, u.progress = later, 0 end
  end
  settle(u, q)
end

function bucket.save(u, q)
  local used, period = u.used, q.period
  local life = used * period / q.count
  if u.pace ~= q.pace then
    local permits, micros = permitsAtOldPace(q, u.pace, used)
    life = min(permits * micros + (used - permits) * period / q.count, 73050 * DAY)
  end
  return pack('<dddddd', u.at, used, u.progress / period, u.pace, u.taken, u.since), life
end

return bucket
