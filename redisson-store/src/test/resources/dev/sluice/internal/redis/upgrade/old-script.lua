-- The script of commit 7518973, joined as that commit joins it. It stands for instances still running: never edit it.
-- Script.java joins the files of this folder into one script. This one has what the others share.
--
-- Every number is a whole one below 2^53, or a bucket's fraction, and travels as a little-endian double.

local call, pack, read, floor, min, max = redis.call, struct.pack, struct.unpack, math.floor, math.min, math.max
local ACQUIRE, PEEK, REFUND, RESET = 0, 1, 2, 4
local WRAP, PATIENT, DAY = 2 ^ 52, 2 ^ 52, 86400e6

local input = ARGV[1]
local serial, now, spare, quotaCount, cursor = read('<dddd', input)
if now < 0 then
  local time = redis.pcall('TIME')
  if time.err then return redis.error_reply('ERR it may not call TIME; allow that, or set sluice.redis.clock to client') end
  now = time[1] * 1e6 + time[2]
end

-- (a * b + c) / d and its remainder. Past 2^53 it multiplies bit by bit, reducing as it goes.
local function divide(a, b, c, d)
  local sum = a * b + c
  if sum < 9e15 then
    local remainder = sum % d
    return (sum - remainder) / d, remainder
  end
  local quotient, remainder, whole, part = floor(c / d), c % d, floor(a / d), a % d
  while b > 0 do
    if b % 2 == 1 then
      quotient, remainder = quotient + whole, remainder + part
      if remainder >= d then quotient, remainder = quotient + 1, remainder - d end
    end
    b, whole, part = floor(b / 2), whole * 2, part * 2
    if part >= d then whole, part = whole + 1, part - d end
  end
  return quotient, remainder
end

-- False for what something else wrote, NaN included.
local function sound(at, used)
  return at >= 0 and at < now + DAY and used >= 0 and used < 4e12 and (at + used) % 1 == 0
end

-- Each algorithm works on a usage u under a quota q. load reads a value, or nothing, and advances it to now; it
-- returns true if the value makes sense. save returns the value and its time to live. Redis runs this whole script
-- for each batch, so an algorithm's functions are only made if the batch needs them, and tables are made at their full
-- size, since growing one costs more than a call does.

local function buckets()
  local bucket = { load = 0, take = 0, release = 0, refund = 0, save = 0 }

  local function settle(u)
    if u.used <= 0 then u.used, u.progress, u.taken, u.since = 0, 0, 0, u.at end
  end

  function bucket.load(u, q, value, now)
    if not value then
      u.at, u.used, u.progress, u.taken, u.since = now, 0, 0, 0, now
      return true
    end
    if #value ~= 48 then return false end
    local at, used, fraction, debt, taken, since = read('<dddddd', value)
    if not (sound(at, used) and sound(since, debt) and fraction >= 0 and fraction < 1 and taken >= 0 and taken < WRAP) then
      return false
    end
    local time, period = now > at and now or at, q.period
    local progress = fraction * period + 0.5
    progress = progress < period and progress - progress % 1 or period - 1
    if used > q.capacity then used = min(used, q.capacity + debt, q.ceiling) end
    local drained, remainder = divide(time - at, q.count, progress, period)
    if drained < used then
      u.at, u.used, u.progress, u.taken, u.since = time, used - drained, remainder, taken, since
    else
      u.at, u.used, u.progress, u.taken, u.since = time, 0, 0, 0, time
    end
    return true
  end

  function bucket.take(u, _, permits)
    u.used, u.taken = u.used + permits, (u.taken + permits) % WRAP
  end

  function bucket.release(u, _, permits)
    u.used = u.used - permits
    settle(u)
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
    settle(u)
  end

  function bucket.save(u, q)
    local used, period = u.used, q.period
    return pack('<dddddd', u.at, used, u.progress / period, used > q.capacity and used - q.capacity or 0, u.taken, u.since),
      used * period / q.count
  end

  return bucket
end

local function fixedWindow()
  local window = { load = 0, take = 0, release = 0, refund = 0, save = 0 }

  function window.load(u, q, value, now)
    if value then
      if #value ~= 32 then return false end
      local at, used, since, ending = read('<dddd', value)
      if not (sound(at, used) and sound(since, 0) and ending > at and ending <= at + 3 * q.period) then return false end
      if now < ending then
        u.at, u.used, u.since, u.ending = now > at and now or at, used, since, ending
        return true
      end
    end
    local ends = q.ends
    local ending = ends and (now < ends[1] and ends[1] or now < ends[2] and ends[2] or now < ends[3] and ends[3])
    u.at, u.used, u.since, u.ending = now, 0, now, ending or now - now % q.period + q.period
    return true
  end

  function window.take(u, _, permits) u.used = u.used + permits end

  function window.release(u, _, permits) u.used = u.used - permits end

  function window.refund(u, _, cost, at)
    if at >= u.since then u.used = max(0, u.used - cost) end
  end

  function window.save(u)
    return pack('<dddd', u.at, u.used, u.since, u.ending), u.ending - u.at
  end

  return window
end

-- u.entries is a string of (time, permits) pairs, 16 bytes each.
local function slidingLog()
  local log = { load = 0, take = 0, release = 0, refund = 0, save = 0 }

  function log.load(u, q, value, now)
    if not value then
      u.at, u.used, u.entries = now, 0, ''
      return true
    end
    local length = #value
    if length < 16 or length % 16 ~= 0 or length > 4096 then return false end
    local at, used, first = read('<dd', value)
    if not sound(at, used) then return false end
    local time = now > at and now or at
    while first < length do
      local charged, permits = read('<dd', value, first)
      if not (sound(charged, permits) and charged <= at and permits > 0 and permits <= used) then return false end
      if charged + q.period > time then break end
      used, first = used - permits, first + 16
    end
    u.at, u.used, u.entries = time, used, value:sub(first)
    return first < length or used == 0
  end

  local function together(q, time, other)
    local slice = floor(q.period / 100)
    return time - time % slice == other - other % slice
  end

  function log.take(u, q, permits)
    local entries, length = u.entries, #u.entries
    u.used = u.used + permits
    if length > 0 then
      local charged, before = read('<dd', entries, length - 15)
      if charged == u.at or (q.count > 100 or length >= 1600) and together(q, charged, u.at) then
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
        if together(q, charged, at) then reduce(u, entry, cost) end
        return
      end
    end
  end

  function log.save(u, q)
    return pack('<dd', u.at, u.used) .. u.entries, q.period
  end

  return log
end

-- The value is the end of the block, then the inner algorithm's.
local function blockable(inner)
  local block = { release = inner.release, refund = inner.refund }

  function block.load(u, q, value, now)
    if value and #value <= 8 then return false end
    u.blockedUntil = value and read('<d', value) or 0
    return u.blockedUntil >= 0 and u.blockedUntil < 9e15 and inner.load(u, q, value and value:sub(9), now)
  end

  function block.take(u, q, permits)
    inner.take(u, q, permits)
    if u.used >= q.capacity then u.blockedUntil = u.at + q.blockFor end
  end

  function block.save(u, q)
    local value, life = inner.save(u, q)
    return pack('<d', u.blockedUntil) .. value, max(life, u.blockedUntil - u.at)
  end

  return block
end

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
    u.used = max(reserve(q, u.warmth), bucket.used)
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

-- Applies a batch of requests, in order, and replies with the time and the values it started from. The client replays
-- the batch on those to get each call's verdict, so all that is written here is how usage changes. It mirrors the
-- package dev.sluice.algorithm, which gives the reasons; Argument.java writes ARGV[1].

-- How many of so many like calls fit, one after the other.
local function fitting(u, q, cost, patience, calls)
  if q.count == 0 or q.blockFor and u.blockedUntil > u.at then return 0 end
  if cost == 0 then return calls end
  local room = q.capacity - u.used
  if q.warmUp and cost > room and cost <= q.capacity - u.bucket.used then room = cost end
  if q.leaky and patience < PATIENT then
    room = min(room, divide(patience, q.count, u.progress, q.period) - u.used + cost)
  end
  return calls * cost <= room and calls or max(0, floor(room / cost))
end

local quotas = { false }
for i = 1, quotaCount do
  local kind, count, period, capacity, ceiling, warmUp, blockFor, first, second, third, after =
    read('<dddddddddd', input, cursor)
  local q = {
    algorithm = (kind == 1 and slidingLog or kind == 3 and fixedWindow or buckets)(), drains = kind % 2 == 0, leaky = kind == 4,
    count = count, period = period, capacity = capacity, ceiling = ceiling,
  }
  if warmUp > 0 then q.algorithm, q.warmUp = warming(q.algorithm), warmUp end
  if blockFor > 0 then q.algorithm, q.blockFor = blockable(q.algorithm), blockFor end
  if third > 0 then q.ends = { first, second, third } end
  cursor, quotas[i] = after, q
end

local KEYS = KEYS
local keyCount = #KEYS
local reply = call('MGET', unpack(KEYS))
local values, lives, usages, spoilt = { unpack(reply) }, { unpack(reply) }, { false }, {}
for key = 1, keyCount do lives[key] = false end
local granted, corrupt = 0, 0

while cursor < #input do
  local kind, calls, claims, key, quota, cost, patience
  kind, calls, claims, key, quota, cost, patience, cursor = read('<BHHHHdd', input, cursor)
  for i = 1, claims do
    local u = usages[i] or { key = 0, quota = 0, cost = 0, at = 0, used = 0, progress = 0, taken = 0, since = 0 }
    if i > 1 then key, quota, cost, patience, cursor = read('<HHdd', input, cursor) end
    local q = quotas[quota]
    usages[i], u.key, u.quota, u.cost = u, key, q, cost
    if not q.algorithm.load(u, q, values[key], now) then
      corrupt, spoilt[key], reply[key], values[key], lives[key] = corrupt + 1, true, false, false, 0
      q.algorithm.load(u, q, false, now)
    end
    if kind == ACQUIRE then calls = fitting(u, q, cost, patience, calls) end
  end
  local at, mark
  if kind == REFUND then at, mark, cursor = read('<dd', input, cursor) end
  if kind == ACQUIRE then granted = granted + calls end

  for i = 1, claims do
    local u = usages[i]
    local key, q, cost = u.key, u.quota, u.cost
    local algorithm = q.algorithm
    if kind == RESET then
      values[key], lives[key] = false, 0
    elseif kind ~= PEEK and calls > 0 and cost ~= 0 and q.count > 0 then
      if kind == ACQUIRE then
        algorithm.take(u, q, cost * calls)
      elseif kind == REFUND then
        algorithm.refund(u, q, cost, at, mark)
      elseif cost > 0 and u.used < q.ceiling then
        algorithm.take(u, q, min(cost, q.ceiling - u.used))
      else
        algorithm.release(u, q, min(max(-cost, 0), u.used))
      end
      local value, life = algorithm.save(u, q)
      values[key], lives[key] = value, life + u.at - now
    elseif calls == 0 and q.drains and values[key] and q.count > 0 and not lives[key] then
      -- A bucket whose rate was lowered drains for longer than its key was set to live.
      local _, life = algorithm.save(u, q)
      if life > call('PTTL', KEYS[key]) * 1000 + 1e6 then lives[key] = life end
    end
  end
end

local lastLife, millis
for key = 1, keyCount do
  local life = lives[key]
  -- MGET takes a key of another type for a missing one. Only the write can tell them apart for free.
  local missing = not (reply[key] or spoilt[key])
  if life and values[key] then
    -- In whole seconds, so that most keys share one formatted number.
    life = life - life % 1e6 + 1e6
    if life ~= lastLife then lastLife, millis = life, string.format('%d', (life + spare) / 1000) end
    if not (missing and call('SET', KEYS[key], values[key], 'PX', millis, 'NX')) then
      if missing then corrupt = corrupt + 1 end
      call('SET', KEYS[key], values[key], 'PX', millis)
    end
  elseif life then
    local deleted = call('DEL', KEYS[key])
    if missing then corrupt = corrupt + deleted end
  end
end

reply[keyCount + 1] = pack('<dddd', serial, now, granted, corrupt)
return reply
