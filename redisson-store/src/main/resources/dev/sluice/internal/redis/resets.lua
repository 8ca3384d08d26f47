-- Broadcasts resets. KEYS[1] is a hash of the latest 256 posts and the count of all posts. ARGV: the count that the
-- client last saw (empty at first), and its own post (or empty): "<time>:<name>" items separated by spaces. Replies
-- "resets", the count, and the posts that the client has not read, or "0:*" (any key) if they are gone.
local key, size = KEYS[1], 256
local count = tonumber(redis.call('HGET', key, 'count')) or 0
local heard, reply = tonumber(ARGV[1]) or count, { 'resets', '' }
if heard > count then heard = 0 end
if count - heard > size then heard, reply[3] = count, '0:*' end
for post = heard + 1, count do reply[#reply + 1] = redis.call('HGET', key, post % size) or '0:*' end
if ARGV[2] ~= '' then
  count = count + 1
  redis.call('HSET', key, 'count', string.format('%d', count), count % size, ARGV[2])
  redis.call('PEXPIRE', key, 86400000)
end
reply[2] = string.format('%d', count)
return reply
