-- See WarmUpBucketUsage. Stores the time, the warmth, then a bucket whose pace has the reserve in its low 20 bits.
local warm = {}

local function slowClock(q, warmth)
  local ramp = min(warmth, q.warmUp)
  return floor(ramp / 3 * (1 + ramp / q.warmUp)) + (warmth - ramp)
end

-- By how many bits a reserve exceeds the 16 that are kept of it.
local function excessBits(permits) return max(0, select(2, math.frexp(permits)) - 16) end

local function heldBack(q, warmth)
  local exact = floor(floor(q.capacity * 2 / 3) * (1 - min(warmth, q.warmUp) / q.warmUp))
  local step = 2 ^ excessBits(exact)
  return math.ceil(exact / step) * step
end

local function encode(permits)
  local shift = excessBits(permits)
  return shift * 2 ^ 15 + floor(permits / 2 ^ shift)
end

local function decode(code)
  local shift = max(0, floor(code / 2 ^ 15) - 1)
  return (code - shift * 2 ^ 15) * 2 ^ shift
end

function warm.load(u, q, value, now)
  local bucket, at, warmth, slow, level, fraction, pace = {}, now, 0, now, 0, 0, UNKNOWN_PACE
  if value then
    if #value ~= 64 then return false end
    at, warmth, slow, level, fraction, pace = read('<dddddd', value)
    if not (valid(at, level) and valid(0, pace) and warmth >= 0 and warmth < 4e15 and warmth % 1 == 0) then return false end
  end
  local elapsed, full = max(0, now - at), q.warmUp
  local from = min(warmth, full)
  local heldBefore = heldBack(q, from)
  local reserve = heldBefore
  if pace > UNKNOWN_PACE then reserve, pace = decode(pace % 2 ^ 20), pace - pace % 2 ^ 20 end
  local sameRate = pace == q.pace or pace <= UNKNOWN_PACE
  local ownReserve = sameRate and max(heldBefore, min(reserve, heldBack(q, 0))) or heldBefore
  level = level > reserve and level - reserve + ownReserve or min(level, ownReserve)

  local perPermit = pace > q.pace and inner.micros(pace) or q.period / max(1, q.count)
  local refilling = max(0, level - heldBefore) * perPermit * (3 * full / (full + 2 * from))
  local busy = floor(min(elapsed, refilling, level * perPermit + full))
  u.at, u.bucket, u.warmth = at + elapsed, bucket, max(0, min(full, from + busy) - (elapsed - busy))

  if value then value = pack('<dddd', slow, level, fraction, pace) .. value:sub(49) end
  if not inner.load(bucket, q, value, slow + (slowClock(q, warmth + elapsed) - slowClock(q, warmth))) then return false end
  local heldAfter, reserveLeft = heldBack(q, u.warmth), min(ownReserve, bucket.used)
  if sameRate or reserveLeft <= heldAfter then
    u.reserve = max(heldAfter, reserveLeft)
  else
    u.reserve = heldAfter
    inner.release(bucket, q, reserveLeft - heldAfter)
  end
  u.used, u.pace, u.storedPace = max(u.reserve, bucket.used), bucket.pace, bucket.storedPace
  return true
end

function warm.take(u, q, permits)
  local bucket = u.bucket
  if bucket.used <= heldBack(q, u.warmth) then
    bucket.progress, bucket.pace = 0, q.pace
  elseif bucket.used == u.reserve and bucket.progress > 0 then
    u.reserve = u.reserve - 1
  end
  inner.take(bucket, q, u.used - bucket.used + permits)
end

function warm.release(u, q, permits) inner.release(u.bucket, q, permits) end

function warm.refund(u, q, cost, at, mark) inner.refund(u.bucket, q, cost, at, mark) end

function warm.save(u, q)
  local value, life = inner.save(u.bucket, q)
  local pace = pack('<d', u.bucket.pace + encode(max(heldBack(q, u.warmth), min(u.reserve, u.bucket.used))))
  return pack('<dd', u.at, u.warmth) .. value:sub(1, 24) .. pace .. value:sub(33), life + 2 * q.warmUp
end

return warm
