-- Adds blocking to an algorithm. The stored value is the time when the block ends, then the inner algorithm's value.
local block = { release = inner.release, refund = inner.refund }

function block.load(u, q, value, now)
  if value and #value <= 8 then return false end
  u.blockedUntil = value and read('<d', value) or 0
  return u.blockedUntil >= 0 and u.blockedUntil < 9e15 and inner.load(u, q, value and value:sub(9), now)
end

function block.take(u, q, permits, age)
  inner.take(u, q, permits, age)
  if u.used >= q.capacity then u.blockedUntil = max(u.blockedUntil, u.at - age + q.blockFor) end
end

function block.keepAfter(u, q, time)
  if u.blockedUntil - q.blockFor > time then return true end
  u.blockedUntil = 0
  return inner.keepAfter and inner.keepAfter(u, q, time)
end

function block.save(u, q)
  local value, life = inner.save(u, q)
  return pack('<d', u.blockedUntil) .. value, max(life, u.blockedUntil - u.at)
end

return block
