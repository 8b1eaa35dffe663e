-- For wrk. Arguments: a file with a whole HTTP request, the text in it that stands for the request's number,
-- and then the marks that a right reply has, in order.
local parts, marks, number, threads = {}, {}, 0, {}
right, wrong = 0, 0

function setup(thread)
  table.insert(threads, thread)
end

function init(args)
  for part in (io.open(args[1], "rb"):read("*a") .. args[2]):gmatch("(.-)" .. args[2]) do
    table.insert(parts, part)
  end
  marks = { unpack(args, 3) }
end

function request()
  number = number + 1
  return table.concat(parts, string.format("%08d", number))
end

function response(status, headers, body)
  local at = status == 200 and 1
  for _, mark in ipairs(marks) do
    at = at and body:find(mark, at, true)
  end
  if at then right = right + 1 else wrong = wrong + 1 end
end

function done(summary)
  local errors = summary.errors
  local broken = errors.connect + errors.read + errors.write + errors.timeout
  print(threads[1]:get("right"), threads[1]:get("wrong") + broken, summary.duration)
end
