-- The two ends of a lease; see LeaseEvaluator. The usages are those of the permits, the ledger and, to lease, the recall.
local leases = {}

-- Returns 1 if the lease is granted, having moved the permits' usage to their date and added to their cost. Else 0.
function leases.lease(usages, value, date)
  if usages[3].used > 0 then return 0 end
  for i = 1, 2 do
    local u = usages[i]
    if 4 * (u.used + u.cost) > 3 * u.quota.capacity then return 0 end
  end
  local u = usages[1]
  local q, used = u.quota, u.used
  q.algorithm.load(u, q, value, date)
  u.cost = u.cost + used - u.used
  return 16 * (used - u.used) <= q.capacity and 1 or 0
end

-- Takes the lease off its ledger. If the key was deleted meanwhile, nothing is left to refund.
function leases.returnLease(usages, listedAt)
  local u = usages[2]
  local q, listed = u.quota, u.used
  q.algorithm.refund(u, q, u.cost, listedAt)
  if u.used == listed and listedAt + q.period > u.at then usages[1].cost = 0 end
end

return leases
