-- BatchScript joins this file, the modules and apply.lua into one script. This file has what they share.
-- Every number is an integer below 2^53, or a bucket's fraction, and is encoded as a little-endian double.

local call, pack, read, floor, min, max = redis.call, struct.pack, struct.unpack, math.floor, math.min, math.max
local ACQUIRE, PEEK, REFUND, ADJUST, RESET, RENEW, LEASE, RETURN = 0, 1, 2, 3, 4, 5, 6, 7
local WRAP, UNBOUNDED_WAIT, DAY, UNKNOWN_PACE = 2 ^ 52, 2 ^ 52, 86400e6, 2 ^ 41

local input = ARGV[1]
local serial, now, spare, quotaCount, cursor = read('<dddd', input)
local redisClock = now < 0
if redisClock then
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

-- Later stored times are corrupt. Redis's clock may have been set back any distance; clients' clocks differ little.
local horizon = redisClock and 4e15 or now + DAY

-- Whether a stored time and count are plausible. False for data that Sluice did not write, NaN included.
local function valid(at, used)
  return at >= 0 and at < horizon and used >= 0 and used < 4e12 and (at + used) % 1 == 0
end

-- An algorithm is a table of functions on a usage u and a quota q: load, take, release, refund, save and, optionally,
-- keepAfter. load reads a stored value (false for none), advances it to now, and returns false if it is corrupt. It may
-- set u.keptUntil, the time until which the key is known to live. save returns the value and its time to live.
--
-- Redis runs this whole script for each batch, so a module's file runs only if the batch needs it: module(name, inner)
-- returns what the file does. inner is the algorithm that it wraps, if any.
-- Tables are created at full size, with placeholder fields, since growing a table costs more than a call does.
