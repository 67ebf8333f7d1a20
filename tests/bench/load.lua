-- For wrk, on one thread: sends each delivery that load.js prepared once, and counts the answers.
local ffi = require("ffi")
local pieces, signatures, first_serial, accepts = {}, {}, 0, 0
local sent = 0
accepted, others, exhausted = 0, 0, false

-- A new Lua string for each request would cost wrk as much as it costs a receiver to take it. So there is one
-- request, whose blanks are filled in place. Serial numbers, signatures and ids each have a fixed length.
local request_text, request_bytes, serial_blanks, signature_blanks, id_blanks

local function blanks_of(mark, length)
  local offsets = {}
  for position in request_text:gmatch("()" .. mark:rep(length)) do offsets[#offsets + 1] = position - 1 end
  return offsets
end

local function fill(blanks, text)
  for _, offset in ipairs(blanks) do ffi.copy(request_bytes + offset, text, #text) end
end

local function delivery_id(signature, serial)
  return string.format("%s-0000-4000-8000-%012d", signature:sub(-8), serial)
end

function init(args)
  for line in io.lines(args[1]) do pieces[#pieces + 1] = line end
  for line in io.lines(args[2]) do signatures[#signatures + 1] = line end
  first_serial, sent, accepts = tonumber(args[3]), tonumber(args[4]), tonumber(args[5])
  local serial_length, signature_length, id_length = #args[3], #signatures[1], #delivery_id(signatures[1], 0)
  request_text = wrk.format("POST", nil, {
    ["Content-Type"] = "application/json",
    ["X-GitHub-Event"] = args[6],
    ["X-GitHub-Delivery"] = ("\1"):rep(id_length),
    ["X-Hub-Signature-256"] = ("\2"):rep(signature_length),
  }, table.concat(pieces, ("\3"):rep(serial_length)))
  request_bytes = ffi.cast("char *", request_text)
  id_blanks, signature_blanks, serial_blanks =
    blanks_of("\1", id_length), blanks_of("\2", signature_length), blanks_of("\3", serial_length)
end

function request()
  if sent == #signatures then
    exhausted = true
    wrk.thread:stop()
  else
    sent = sent + 1
  end
  local serial = first_serial + sent - 1
  fill(id_blanks, delivery_id(signatures[sent], serial))
  fill(signature_blanks, signatures[sent])
  fill(serial_blanks, tostring(serial))
  return request_text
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
