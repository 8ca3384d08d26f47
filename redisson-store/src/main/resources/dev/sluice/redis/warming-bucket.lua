-- The value is the time and the warmth, then a bucket on the slower clock. The low 20 bits of its pace are the reserve.
local function warming(inner)
  local warm = {}

  local function slowClock(q, warmth)
    local ramp = min(warmth, q.warmUp)
    return floor(ramp / 3 * (1 + ramp / q.warmUp)) + (warmth - ramp)
  end

  -- By how many bits a reserve exceeds the 16 that are kept of it.
  local function excessBits(permits) return max(0, select(2, math.frexp(permits)) - 16) end

  local function reserve(q, warmth)
    local exact = floor(floor(q.capacity * 2 / 3) * (1 - min(warmth, q.warmUp) / q.warmUp))
    local step = 2 ^ excessBits(exact)
    return math.ceil(exact / step) * step
  end

  local function encode(permits)
    local shift = excessBits(permits)
    return shift * 2 ^ 15 + permits / 2 ^ shift
  end

  local function decode(code)
    local shift = max(0, floor(code / 2 ^ 15) - 1)
    return (code - shift * 2 ^ 15) * 2 ^ shift
  end

  local function replaceReserve(q, level, recorded, warmth)
    local own = reserve(q, warmth)
    return level > recorded and level - recorded + own or min(level, own)
  end

  function warm.load(u, q, value, now)
    local bucket, at, warmth, slow, held, fraction, pace = {}, now, 0, now, 0, 0, UNKNOWN_PACE
    if value then
      if #value ~= 64 then return false end
      at, warmth, slow, held, fraction, pace = read('<dddddd', value)
      if not (sound(at, held) and sound(0, pace) and warmth >= 0 and warmth < 4e15 and warmth % 1 == 0) then return false end
    end
    local recorded = reserve(q, warmth)
    if pace > UNKNOWN_PACE then recorded, pace = decode(pace % 2 ^ 20), pace - pace % 2 ^ 20 end

    local elapsed, full, faster = max(0, now - at), q.warmUp, pace > q.pace
    local from = min(warmth, full)
    local perPermit = faster and inner.micros(pace) or q.period / max(1, q.count)
    local busy = floor(min(elapsed, max(0, held - recorded) * perPermit * (3 * full / (full + 2 * from))))
    u.at, u.bucket, u.warmth = at + elapsed, bucket, max(0, min(full, from + busy) - (elapsed - busy))

    if value then
      value = pack('<dddd', slow, faster and held or replaceReserve(q, held, recorded, from), fraction, pace) .. value:sub(49)
    end
    if not inner.load(bucket, q, value, slow + (slowClock(q, warmth + elapsed) - slowClock(q, warmth))) then return false end
    if faster then
      recorded = floor(recorded * ((full - u.warmth) / max(1, full - from)))
      inner.release(bucket, q, bucket.used - replaceReserve(q, bucket.used, recorded, u.warmth))
    end
    u.used, u.pace, u.storedPace = max(reserve(q, u.warmth), bucket.used), bucket.pace, bucket.storedPace
    return true
  end

  function warm.take(u, q, permits) inner.take(u.bucket, q, u.used - u.bucket.used + permits) end

  function warm.release(u, q, permits) inner.release(u.bucket, q, permits) end

  function warm.refund(u, q, cost, at, mark) inner.refund(u.bucket, q, cost, at, mark) end

  function warm.save(u, q)
    local value, life = inner.save(u.bucket, q)
    local pace = pack('<d', u.bucket.pace + encode(reserve(q, u.warmth)))
    return pack('<dd', u.at, u.warmth) .. value:sub(1, 24) .. pace .. value:sub(33), life + 2 * q.warmUp
  end

  return warm
end
