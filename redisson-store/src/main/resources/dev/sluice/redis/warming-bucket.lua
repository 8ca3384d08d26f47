-- The value is the time and the warmth, then a bucket on the slower clock.
local function warming(inner)
  local warm = {}

  local function slowClock(q, warmth)
    local ramp = min(warmth, q.warmUp)
    return floor(ramp / 3 * (1 + ramp / q.warmUp)) + (warmth - ramp)
  end

  local function reserve(q, warmth)
    return floor(floor(q.capacity * 2 / 3) * (1 - warmth / q.warmUp))
  end

  function warm.load(u, q, value, now)
    local bucket, at, warmth, slow, held = {}, now, 0, now, 0
    if value then
      if #value ~= 64 then return false end
      at, warmth, slow, held = read('<dddd', value)
      if not (sound(at, 0) and warmth >= 0 and warmth < 4e15 and warmth % 1 == 0) then return false end
    end
    local elapsed, full = max(0, now - at), q.warmUp
    slow = slow + (slowClock(q, warmth + elapsed) - slowClock(q, warmth))
    if not inner.load(bucket, q, value and value:sub(17), slow) then return false end
    local from = min(warmth, full)
    local refilling = max(0, held - reserve(q, from)) * q.period / max(1, q.count) * (3 * full / (full + 2 * from))
    local busy = floor(min(elapsed, refilling))
    u.at, u.bucket, u.warmth = at + elapsed, bucket, max(0, min(full, from + busy) - (elapsed - busy))
    u.used, u.pace, u.storedPace = max(reserve(q, u.warmth), bucket.used), bucket.pace, bucket.storedPace
    return true
  end

  function warm.take(u, q, permits) inner.take(u.bucket, q, u.used - u.bucket.used + permits) end

  function warm.release(u, q, permits) inner.release(u.bucket, q, permits) end

  function warm.refund(u, q, cost, at, mark) inner.refund(u.bucket, q, cost, at, mark) end

  function warm.save(u, q)
    local value, life = inner.save(u.bucket, q)
    return pack('<dd', u.at, u.warmth) .. value, life + 2 * q.warmUp
  end

  return warm
end
