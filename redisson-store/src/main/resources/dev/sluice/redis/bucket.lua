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
