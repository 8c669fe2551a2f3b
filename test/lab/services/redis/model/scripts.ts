const lines = (text: string) =>
  text
    .trim()
    .split("\n")
    .map((line) => line.trim());

/** Scripts that probe the conversions, the libraries, the sandbox and the texts of errors. */
export const SCRIPTS: string[] = [
  ...lines(String.raw`
    return {1, 2.9, -2.9, -0.5, 'a', true, false, {3, {4}}, nil, 5}
    return {KEYS, ARGV, #KEYS, 2^53, 2^62, 10 / 2 .. '', 1900000000000.5 .. '', 2^60 .. ''}
    return
    return function() end
    return {ok = 'a\r\nb'}
    return {err = 'plain'}
    return {err = 'CODE two\nlines\n'}
    return {err = ''}
    return {{err = 'CODE nested'}, {ok = 1}, {double = 0.1}, {double = 1/0}, {big_number = '12'}, {map = {a = 1, b = 2}}}
    return {{set = {a = 1, b = 2}}, {verbatim_string = {format = 'txt', string = 'x'}}}
    redis.setresp(3) return {true, false, tostring(redis.call('GET', 'none'))}
    redis.setresp(4)
    redis.setresp()
    return {redis.error_reply('one'), redis.error_reply('TWO words'), redis.error_reply('-DASH x'), redis.error_reply('')}
    return {redis.error_reply(), redis.status_reply(1), redis.status_reply('fine')}
    return {redis.sha1hex(''), redis.sha1hex('\255'), redis.sha1hex(1), redis.replicate_commands()}
    return redis.sha1hex()
    return {redis.REDIS_VERSION_NUM >= 0x070000, redis.LOG_WARNING, redis.REPL_ALL, _VERSION, type(redis), type(_G)}
    redis.log(redis.LOG_DEBUG, 'quiet')
    redis.log(1)
    redis.log('a', 'b')
    redis.log(9, 'b')
    return redis.call()
    return redis.call('GET', {})
    return redis.pcall('GET', nil)
    return redis.pcall('GET').err
    return redis.call('MULTI')
    return redis.call('EVAL', 'return 1', 0)
    return redis.call('SET', 'k', 'v', 'PX', 1.5)
    return redis.call('SET', 'k', 'v').ok
    local t = {} for i, n in ipairs{0.1, 1e15, 1e16, 1e17, 1e21, -0.0, 1/3, 1e-5, 2^63, 1/0} do t[i] = redis.call('ECHO', n) end return t
    redis.call('SELECT', 1) redis.call('SET', 'k', 1, 'PX', 5) return redis.call('PTTL', 'k')
    error('boom')
    error('boom', 0)
    error()
    error(12)
    error({err = 'CODE custom'})
    error(redis.error_reply('CODE custom'))
    assert(false, 'no')
    return nil + 1
    return ARGV[9] < 1
    return {pcall(error, {err = 'x'})}
    return {pcall(error, {1})}
    return {pcall(function() return 1, 2 end)}
    return {xpcall(function() redis.call('INCR') end, function(e) return e.err end)}
    return +
    return missing
    return os.time()
    print('x')
    leak = 1
    function leak() end
    _G.leak = 1
    KEYS = {}
    redis.call = nil
    string.leak = 1
    rawset(_G, 'leak', 1)
    table.insert(math, 1)
    setmetatable(_G, nil)
    getmetatable('').__index.leak = 1
    KEYS[1] = 'mine' table.insert(ARGV, 1, 'x') return {KEYS, ARGV}
    table.insert(nil, 1)
    local function f() return 1 + f() end return f()
    return string.format('%d %i %5d|%-16d|%016d %+d %x %X %o %s %% %.3f', 1900000000000, -5, -3, 2^40, -2^40, 2^40, 2^40, 2^40 - 1, 2^40, 'a', 1.5)
    return {('%d'):format('1900000000000'), ('%.0f'):format(2^53), ('%q'):format('a"'), ('%5s'):format('a')}
    return string.format('%d')
    return {tonumber('ffffffffff', 16), tonumber('ff', 16), tonumber('0x10'), tonumber('1e3'), tostring(tonumber('x')), tonumber('1900000000000')}
    return {('a,b'):match('(%a),(%a)'), ('abc'):sub(-2), ('a'):rep(3), math.floor(1900000000000.7), 1900000000123 % 1000, math.max(1, 2)}
    local t = {} for k in pairs{alpha = 1, beta = 1, gamma = 1, 5, ['a key'] = 1} do t[#t + 1] = k end return t
    math.randomseed(-7) return {math.random(1000), math.random(5, 9), tostring(math.random())}
    return math.random(0)
    return math.random(1, 2, 3)
    return {bit.band(7, 6, 12), bit.bor(1, 2^31), bit.bxor(5, 3), bit.bnot(0), bit.tobit(2^40 + 2.5), bit.bswap(258)}
    return {bit.lshift(1, 33), bit.rshift(-1, 1), bit.arshift(-8, 1), bit.rol(-2, 4), bit.ror(1, 0), bit.tohex(255), bit.tohex(255, -4)}
    return bit.band('x')
    return cjson.encode({owner = 'a/b"\n\1\127\255', count = 2, at = 1900000000000.25, none = cjson.null, list = {1, {}, true}})
    return {cjson.encode({[1] = 1, [3] = 3}), cjson.encode({[1.5] = 1}), cjson.encode(100000000000005), cjson.encode(nil)}
    return cjson.encode({[100] = 1})
    return cjson.encode({[true] = 1})
    return cjson.encode(type)
    return cjson.encode(1/0)
    return cjson.encode()
    return cjson.encode(cjson.decode(' {"b": [1, -2.5e1, null, false], "a": {"2": "\\u00e9\\ud83d\\ude00\\n\\/"}, "c": []} '))
    return {cjson.decode('null') == cjson.null, type(cjson.null), cjson.decode('12')}
    return cjson.decode(false)
    return cjson.decode('')
    return cjson.decode('owner')
    return cjson.decode('{"a" 1}')
    return cjson.decode('{1}')
    return cjson.decode('[1 2]')
    return cjson.decode('[1,]')
    return cjson.decode('1 1')
    return cjson.decode('"open')
    return cmsgpack.pack(0, 127, 128, 255, 256, 65536, 2^32, 2^62, 2^63, -1, -32, -33, -128, -129, -32769, -2^31, -2^31 - 1, 1.5, 0.1, 1/0, -0.0)
    return cmsgpack.pack(nil, true, false, type, '', ('x'):rep(31), ('x'):rep(32), ('x'):rep(256), {}, {1, {2}}, {a = 1, b = 2}, {[2] = 1}, {1, a = 2})
    local t, m = {}, {} for i = 1, 16 do t[i] = i m['k' .. i] = i end return {cmsgpack.pack(t, m), cmsgpack.unpack(cmsgpack.pack(t, m)), #cmsgpack.pack(('x'):rep(65536))}
    local t = {} t[1] = t return cmsgpack.pack(t)
    return cmsgpack.pack()
    return cjson.encode({cmsgpack.unpack(cmsgpack.pack(1900000000000, -2^40, -200, 300, 0.1, 1.5, true, {a = {1, 'b'}, c = false}, ('x'):rep(40)))})
    return {tostring(cmsgpack.unpack('\207\255\255\255\255\255\255\255\255')), tostring(cmsgpack.unpack('\192')), select('#', cmsgpack.unpack(''))}
    return {{cmsgpack.unpack_one('\1\2')}, {cmsgpack.unpack_one('\1\2', 1)}, {cmsgpack.unpack_limit('\1\2\3', 2)}, {cmsgpack.unpack_limit('\1\2\3', 0)}, {cmsgpack.unpack_limit('\1\2', 0, 1)}}
    return cmsgpack.unpack_one('\1', 2)
    return cmsgpack.unpack_one('\1', -1)
    return cmsgpack.unpack('\146\1')
    return cmsgpack.unpack('\196\1a')
    return cmsgpack.unpack('\129\192\1')
    return cmsgpack.unpack({})
    return struct.pack('bBhHlLTiI >i2 I3 d f <d f x', -1, 255, -2, 2, -2^40, 2^63, 1, -3, 3.9, -2, 70000, 0.1, 0.1, 1.5, 1.5)
    return {struct.pack('c c2 c0 s', 'ab', 'abc', 'all', 'end'), struct.pack('!4 b i b d', 1, 2, 3, 4), struct.pack('! b d', 1, 2), struct.size('!4 b i c3 h')}
    return cjson.encode({struct.unpack('>b B h I3 l L d f x c2 s', struct.pack('>b B h I3 l L d f x c2 s', -1, 255, -2, 7, -2^40, 2^63, 0.1, 1.5, 'ab', 'c'))})
    return {{struct.unpack('Bc0', '\2abc')}, {struct.unpack('!2 b h', 'x\1y\2\0', 2)}, {struct.unpack('dLc0', struct.pack('dLc0', 5, 3, 'abc'))}}
    return struct.pack('i')
    return struct.pack('c3', 'a')
    return struct.pack('q', 1)
    return struct.pack('!3', 1)
    return struct.unpack('i', 'a')
    return struct.unpack('b', 'a', 0)
    return struct.unpack('s', 'a')
    return struct.unpack('c0', 'a')
    return struct.size('s')
    return struct.size('c0')
  `),
  "local a = 1\n\nredis.call('INCRBY', 'k', 'x')",
  "#!lua\nerror('on line two')",
  "#!lua flags=allow-oom,no-cluster\nreturn 1",
  "#!lua flags=\nreturn 1",
  "#!lua flags=huh\nreturn 1",
  "#!lua name=x\nreturn 1",
  "#!js\nreturn 1",
  "#!lua",
];

const library = (code: string) => `#!lua name=lib\n${code}`;

/** Libraries that probe FUNCTION LOAD. Those that load have a function `f`. */
export const LIBRARY_CODES: string[] = [
  "return 1",
  "#!lua",
  "#!lua\n",
  "#!js name=a\n",
  "#!lua name=a x=1\n",
  "#!lua name=a name=b\n",
  "#!lua name=a-b\n",
  "#!LUA NAME=a\nredis.register_function('f', function() return 1 end)",
  ...lines(`
    local nothing
    +
    redis.call('PING')
    redis.setresp(3)
    local rep = string.rep
    local t = type(1)
    leak = 1
    redis.leak = 1
    local x = nil + 1
    redis.register_function()
    redis.register_function('f')
    redis.register_function('f', 1)
    redis.register_function({}, function() end)
    redis.register_function('a b', function() end)
    redis.register_function('f', function() end) redis.register_function('f', function() end)
    redis.register_function{function_name = 'f'}
    redis.register_function{callback = function() end}
    redis.register_function{function_name = {}, callback = function() end}
    redis.register_function{function_name = 'f', callback = 1}
    redis.register_function{function_name = 'f', callback = function() end, description = {}}
    redis.register_function{function_name = 'f', callback = function() end, flags = 'no-writes'}
    redis.register_function{function_name = 'f', callback = function() end, flags = {'huh'}}
    redis.register_function{function_name = 'f', callback = function() end, huh = 1}
    redis.register_function{function_name = 'f', callback = function() return 1 end, flags = {'no-cluster', 'allow-stale'}}
    redis.log(redis.LOG_DEBUG, redis.REDIS_VERSION) redis.register_function('f', function(keys, args) return {keys, args} end)
    redis.register_function('f', function() return KEYS end)
    redis.register_function('f', function() leak = 1 end)
    redis.register_function('f', function() error('boom') end)
    redis.register_function('f', function() return {cjson.encode({1}), string.rep('a', 2), redis.sha1hex(''), type(_G)} end)
    redis.register_function('f', function() redis.register_function('g', function() end) end)
    local early = redis redis.register_function('f', function() early.register_function('g', function() end) end)
  `).map(library),
];
