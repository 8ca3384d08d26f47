-- The fixed window; see FixedWindowUsage.
local function fixedWindow()
  local window = { load = 0, take = 0, release = 0, refund = 0, save = 0 }

  function window.load(u, q, value, now)
    if value then
      if #value ~= 32 then return false end
      local at, used, since, ending = read('<dddd', value)
      if not (valid(at, used) and valid(since, 0) and ending > at and ending <= at + 3 * q.period) then return false end
      if now < ending then
        u.at, u.used, u.since, u.ending, u.keptUntil = now > at and now or at, used, since, ending, ending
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
