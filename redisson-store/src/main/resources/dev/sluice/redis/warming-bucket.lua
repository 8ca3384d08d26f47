-- The value is the time and the warmth, which is -1 when cold, then a bucket on the slower clock.
local function warming(inner)
  local warm = {}

  local function slowClock(q, warmth)
    local ramp = min(warmth, q.warmUp)
    return floor(ramp / 3 * (1 + ramp / q.warmUp)) + (warmth - ramp)
  end

  function warm.load(u, q, value, now)
    local bucket, at, warmth, slow = {}, now, -1, now
    if value then
      if #value ~= 64 then return false end
      at, warmth, slow = read('<ddd', value)
      if not (sound(at, 0) and warmth >= -1 and warmth < 4e15 and warmth % 1 == 0) then return false end
    end
    local elapsed, from = max(0, now - at), max(0, warmth)
    if not inner.load(bucket, q, value and value:sub(17), slow + (slowClock(q, from + elapsed) - slowClock(q, from))) then
      return false
    end
    local cold = warmth < 0 or elapsed >= q.warmUp
    u.at, u.bucket, u.warmth = at + elapsed, bucket, cold and -1 or min(q.warmUp, warmth + elapsed)
    u.used = max(cold and floor(q.capacity * 2 / 3) or 0, bucket.used)
    return true
  end

  function warm.take(u, q, permits)
    inner.take(u.bucket, q, u.used - u.bucket.used + permits)
    u.warmth = max(0, u.warmth)
  end

  function warm.release(u, q, permits) inner.release(u.bucket, q, permits) end

  function warm.refund(u, q, cost, at, mark) inner.refund(u.bucket, q, cost, at, mark) end

  function warm.save(u, q)
    local value, life = inner.save(u.bucket, q)
    return pack('<dd', u.at, u.warmth) .. value, life + q.warmUp
  end

  return warm
end
