-- Replies "evictions" and, unless INFO is denied, the server's id and eviction count. KEYS[1] only selects the server.
local function info(section, field)
  local text = redis.pcall('INFO', section)
  return type(text) == 'string' and text:match('\n' .. field .. ':(%w+)')
end

local evicted = info('stats', 'evicted_keys')
if not evicted then return { 'evictions' } end
return { 'evictions', info('server', 'run_id') or '', evicted }
