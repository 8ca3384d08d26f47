-- Reads and writes the shared map, a hash from subjects to "<expiry in ms> <text>". Each write raises its "version".
-- ARGV: the client's time in ms (or empty), the mode, the client's version, the capacity, then each entry to write as
-- subject, text and life in ms. The mode is "read", "post", or "restore", which replaces a map older than the client's.
-- Replies "board", the version and, unless the client has that version, each entry in the same three parts.
local key, mode, known, capacity = KEYS[1], ARGV[2], tonumber(ARGV[3]), tonumber(ARGV[4])
local version = tonumber(redis.call('HGET', key, 'version')) or 0
local writes = mode == 'post' or mode == 'restore' and version < known
if version == known and not writes then return { 'board', ARGV[3] } end

local now = tonumber(ARGV[1])
if not now then
  local time = redis.call('TIME')
  now = time[1] * 1000 + math.floor(time[2] / 1000)
end

local function live()
  local fields, entries, longest = redis.call('HGETALL', key), {}, 0
  for i = 1, #fields, 2 do
    local expiry, text = fields[i + 1]:match('^(%d+) (.*)')
    local life = expiry and expiry - now or 0
    if life > 0 and life < 4e12 then
      local n = #entries
      entries[n + 1], entries[n + 2], entries[n + 3] = fields[i], text, string.format('%d', life)
      longest = math.max(longest, life)
    elseif writes and fields[i] ~= 'version' then
      redis.call('HDEL', key, fields[i])
    end
  end
  return entries, longest
end

if writes then
  if mode == 'post' and ARGV[7] ~= '0' and #live() >= 3 * capacity and not redis.call('HGET', key, ARGV[5]) then
    return redis.error_reply('ERR ' .. capacity .. ' orders are in force already')
  end
  if mode == 'restore' then redis.call('DEL', key) end
  version = mode == 'restore' and known or math.max(version + 1, now)
  redis.call('HSET', key, 'version', string.format('%d', version))
  for i = 5, #ARGV, 3 do
    redis.call('HSET', key, ARGV[i], string.format('%d ', now + ARGV[i + 2]) .. ARGV[i + 1])
  end
end
local reply, longest = live()
-- Keep the hash a day longer, or an instance that missed a removal would think the map lost and restore the entry.
if writes then redis.call('PEXPIRE', key, string.format('%d', longest + 86400000)) end
table.insert(reply, 1, string.format('%d', version))
table.insert(reply, 1, 'board')
return reply
