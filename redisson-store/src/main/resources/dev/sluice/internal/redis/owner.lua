-- Claims the namespace for the application ARGV[1], for a day, unless another has it. Replies "owner" and who has it.
local owner = redis.call('MGET', KEYS[1])[1] or ARGV[1]
-- A full or read-only Redis refuses the write, and can still tell the owner.
if owner == ARGV[1] then redis.pcall('SET', KEYS[1], owner, 'PX', 86400000) end
return { 'owner', owner }
