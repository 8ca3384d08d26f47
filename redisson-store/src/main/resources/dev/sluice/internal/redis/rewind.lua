-- Moves the times in a valid stored value back by step, after Redis's clock was set back.
return function(q, value, step)
  local numbers = { read('<' .. ('d'):rep(#value / 8), value) }
  numbers[#numbers] = nil
  local function back(i, time) numbers[i] = max(0, numbers[i] - (time or step)) end
  -- The algorithm's own numbers follow a block's end, or a warming bucket's time and warmth.
  local first = q.blockFor and 2 or q.warmUp and 3 or 1
  if first > 1 then back(1) end
  back(first)
  if q.drains then
    back(first + 5)
  elseif q.fixed then
    back(first + 2)
    back(first + 3, step - step % q.period)
  else
    for i = first + 2, #numbers, 2 do back(i) end
  end
  return pack('<' .. ('d'):rep(#numbers), unpack(numbers))
end
