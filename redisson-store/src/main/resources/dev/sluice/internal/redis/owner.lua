-- Claims the namespace for the application ARGV[1], for a day, unless another owns it. Replies "owner" and the owner.
local owner = redis.call('MGET', KEYS[1])[1] or ARGV[1]
-- pcall, since a full or read-only Redis refuses the write but can still report the owner.
if owner == ARGV[1] then redis.pcall('SET', KEYS[1], owner, 'PX', 86400000) end
return { 'owner', owner }
