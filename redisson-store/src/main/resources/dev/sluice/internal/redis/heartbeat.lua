-- Records that the instance ARGV[1] is alive, and counts the instances with a heartbeat in the last five seconds.
-- ARGV[2] is the client's time in seconds, or empty for Redis's own.
local now = tonumber(ARGV[2]) or tonumber(redis.call('TIME')[1])
redis.call('ZADD', KEYS[1], now, ARGV[1])
redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now - 5)
redis.call('PEXPIRE', KEYS[1], 60000)
return { tostring(redis.call('ZCARD', KEYS[1])) }
