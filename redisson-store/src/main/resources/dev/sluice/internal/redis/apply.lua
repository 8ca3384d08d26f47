-- Applies a batch of requests in order, and replies with the time and the values that it started from. The client
-- replays the batch on those values to get the verdicts, so this script only changes usage. It mirrors the package
-- dev.sluice.internal.store.algorithm, which gives the reasons. BatchEncoder writes ARGV[1].

-- How many of a group's identical calls fit, one after another.
local function fitting(u, q, cost, maxWait, calls)
  if q.count == 0 or q.blockFor and u.blockedUntil > u.at then return 0 end
  if cost == 0 then return calls end
  local room = q.capacity - u.used
  if q.warmUp and cost > room and cost <= q.capacity and u.bucket.used <= u.reserve then room = cost end
  if q.leaky and maxWait < UNBOUNDED_WAIT then
    room = min(room, divide(maxWait, q.count, u.progress, q.period) - u.used + cost)
  end
  return calls * cost <= room and calls or max(0, floor(room / cost))
end

local quotas = { false }
for i = 1, quotaCount do
  local kind, count, period, capacity, ceiling, warmUp, blockFor, pace, retention, start, first, second, third, after =
    read('<ddddddddddddd', input, cursor)
  local q = {
    algorithm = module(kind == 1 and 'sliding-log' or kind == 3 and 'fixed-window' or 'bucket'),
    drains = kind % 2 == 0, leaky = kind == 4,
    fixed = kind == 3, count = count, period = period, capacity = capacity, ceiling = ceiling, pace = pace, retention = retention,
  }
  if warmUp > 0 then q.algorithm, q.warmUp = module('warming-bucket', q.algorithm), warmUp end
  if blockFor > 0 then q.algorithm, q.blockFor = module('blockable', q.algorithm), blockFor end
  if third > 0 then q.ends, q.dated = { start, first, second, third }, start ~= 0 end
  cursor, quotas[i] = after, q
end

local KEYS = KEYS
local keyCount = #KEYS
local reply = call('MGET', unpack(KEYS))
-- lives[key] is the key's new time to live, or false to leave its expiry unchanged.
local values, lives, usages, corrupted = { unpack(reply) }, { unpack(reply) }, { false }, {}
for key = 1, keyCount do lives[key] = false end
local granted, corrupt = 0, 0

-- Updating an expiry is an eighth of the cost of a key. So it is left alone while the usage still ends in the same half
-- second; the second by which a key outlives its usage ("spare") covers the difference.
local EXPIRY_STEP = 5e5

-- Sets a bucket's time to live without shortening it, since the rate that last wrote the bucket may apply again.
local function outlive(key, life)
  lives[key] = max(life, call('PTTL', KEYS[key]) * 1000 - spare - 1e6)
end

while cursor < #input do
  local kind, calls, charges, key, quota, cost, maxWait
  kind, calls, charges, key, quota, cost, maxWait, cursor = read('<BHHHHdd', input, cursor)
  for i = 1, charges do
    local u = usages[i] or {
      key = 0, quota = 0, cost = 0, keptUntil = 0, at = 0, used = 0, progress = 0, taken = 0, since = 0, pace = 0, storedPace = 0,
    }
    if i > 1 then key, quota, cost, maxWait, cursor = read('<HHdd', input, cursor) end
    local q = quotas[quota]
    usages[i], u.key, u.quota, u.cost, u.keptUntil = u, key, q, cost, 0
    if not q.algorithm.load(u, q, values[key], now) then
      corrupt, corrupted[key], reply[key], values[key], lives[key] = corrupt + 1, true, false, false, 0
      q.algorithm.load(u, q, false, now)
    elseif u.at > now + 1e6 and redisClock and q.count > 0 then
      -- Redis's clock was set back. Shift the stored times too, or no permit would be freed until it caught up.
      local value = module('rewind')(q, values[key], u.at - now)
      q.algorithm.load(u, q, value, now)
      reply[key], values[key], lives[key] = value, value, select(2, q.algorithm.save(u, q)) + q.retention
    end
    if kind == ACQUIRE then calls = fitting(u, q, cost, maxWait, calls) end
  end
  local at, mark, age
  if kind == ACQUIRE then
    granted = granted + calls
  elseif kind == REFUND or kind == RENEW then
    at, mark, cursor = read('<dd', input, cursor)
  elseif kind == ADJUST or kind == RESET then
    age, cursor = read('<d', input, cursor)
    -- A second charge is a ledger, and the change must wait while that lists a lease.
    if charges == 2 and usages[2].used > 0 then calls = 0 end
  elseif kind == LEASE then
    age, cursor = read('<d', input, cursor)
    calls = module('leases').lease(usages, values[usages[1].key], now - age)
    granted = granted + calls
  elseif kind == RETURN then
    local listedAt
    at, mark, listedAt, cursor = read('<ddd', input, cursor)
    module('leases').returnLease(usages, listedAt)
  end

  for i = 1, charges do
    local u = usages[i]
    local key, q, cost = u.key, u.quota, u.cost
    local algorithm = q.algorithm
    if kind == RESET and calls > 0 then
      values[key], lives[key] = false, 0
      if age > 0 and q.count > 0 and algorithm.keepAfter and algorithm.keepAfter(u, q, now - age) then
        local value, life = algorithm.save(u, q)
        values[key], lives[key] = value, life + u.at - now + q.retention
      end
    elseif kind ~= PEEK and calls > 0 and cost ~= 0 and q.count > 0 then
      if kind == ACQUIRE or kind == LEASE then
        algorithm.take(u, q, cost * calls, 0)
      elseif kind == RETURN then
        if i == 1 then algorithm.refund(u, q, cost, at, mark) end
      elseif kind == REFUND or kind == RENEW then
        algorithm.refund(u, q, cost, at, mark)
        if kind == RENEW then algorithm.take(u, q, cost, 0) end
      elseif cost > 0 and u.used < q.ceiling then
        algorithm.take(u, q, min(cost, q.ceiling - u.used), age)
      else
        algorithm.release(u, q, min(max(-cost, 0), u.used))
      end
      local value, life = algorithm.save(u, q)
      local neededUntil, keptUntil = u.at + life + q.retention, u.keptUntil
      values[key] = value
      if q.drains and u.storedPace ~= q.pace then
        outlive(key, neededUntil - now)
      elseif lives[key] or neededUntil - neededUntil % EXPIRY_STEP ~= keptUntil - keptUntil % EXPIRY_STEP or not redisClock then
        lives[key] = neededUntil - now
      end
    elseif q.drains and u.storedPace ~= q.pace and q.count > 0 then
      -- Nothing is charged, but the rate has changed. A refusal switches the bucket to a faster rate. Under a slower
      -- rate even a peek extends the key's life, since the bucket now takes longer to drain.
      local value, life = algorithm.save(u, q)
      if kind == ACQUIRE and u.pace < u.storedPace and cost > 0 then
        values[key] = value
        outlive(key, life + q.retention)
      elseif life > max(lives[key] or 0, call('PTTL', KEYS[key]) * 1000 + 1e6) then
        lives[key] = life
      end
    end
  end
end

local lastLife, millis
for key = 1, keyCount do
  local life = lives[key]
  -- MGET returns nil for a key of another type too. SET NX or DEL reveals such a key at no extra cost.
  local missing = not (reply[key] or corrupted[key])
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
  elseif values[key] ~= reply[key] then
    call('SET', KEYS[key], values[key], 'KEEPTTL')
  end
end

reply[keyCount + 1] = pack('<dddd', serial, now, granted, corrupt)
return reply
