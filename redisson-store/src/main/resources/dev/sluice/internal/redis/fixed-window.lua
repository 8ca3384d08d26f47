-- The fixed window; see FixedWindowUsage.
local window = { load = 0, take = 0, release = 0, refund = 0, save = 0 }

function window.load(u, q, value, now)
  local ends = q.ends
  local current = ends and (now < ends[2] and 2 or now < ends[3] and 3 or now < ends[4] and 4)
  if value then
    if #value ~= 32 then return false end
    local at, used, since, stored = read('<dddd', value)
    if not (valid(at, used) and valid(since, 0) and stored > at and stored <= at + 3 * q.period) then return false end
    local ending = stored
    if current and q.dated and at < ends[current] then ending = at < ends[current - 1] and 0 or ends[current] end
    if now < ending then
      u.at, u.used, u.since, u.ending, u.keptUntil = now > at and now or at, used, since, ending, stored
      return true
    end
  end
  u.at, u.used, u.since, u.ending = now, 0, now, current and ends[current] or now - now % q.period + q.period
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
