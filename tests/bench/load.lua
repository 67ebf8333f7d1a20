-- For wrk, on one thread: sends each delivery that load.js prepared once, and counts the answers.
local pieces, signatures, first_serial, accepts = {}, {}, 0, 0
local sent = 0
accepted, others, exhausted = 0, 0, false

function init(args)
  for line in io.lines(args[1]) do pieces[#pieces + 1] = line end
  for line in io.lines(args[2]) do signatures[#signatures + 1] = line end
  first_serial, sent, accepts = tonumber(args[3]), tonumber(args[4]), tonumber(args[5])
end

function request()
  if sent == #signatures then
    exhausted = true
    wrk.thread:stop()
  else
    sent = sent + 1
  end
  local serial = first_serial + sent - 1
  return wrk.format("POST", nil, {
    ["Content-Type"] = "application/json",
    ["X-GitHub-Event"] = "discussion",
    ["X-GitHub-Delivery"] = string.format("%s-0000-4000-8000-%012d", signatures[sent]:sub(-8), serial),
    ["X-Hub-Signature-256"] = signatures[sent],
  }, table.concat(pieces, serial))
end

function response(status)
  if status == accepts then accepted = accepted + 1 else others = others + 1 end
end

local only_thread

function setup(thread)
  only_thread = thread
end

function done(summary, latency)
  local errors = summary.errors
  io.write(string.format('{"accepted": %d, "failed": %d, "exhausted": %s, "seconds": %f, "p99": %f}\n',
    only_thread:get("accepted"),
    only_thread:get("others") + errors.connect + errors.read + errors.write + errors.timeout,
    tostring(only_thread:get("exhausted")), summary.duration / 1e6, latency:percentile(99) / 1e3))
end
