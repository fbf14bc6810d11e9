-- Politeness over all workers, of all studies. A host may not be asked while its key exists.
-- The key is a hash: the worker that is asking just now, if any, and the host's Crawl-delay.

local HOST = 'topiccrawl:host:'

local function close_host(key, holder, crawl_delay, ms)
    call('HSET', key, 'holder', holder, 'crawl_delay', crawl_delay)
    call('PEXPIRE', key, ms)  -- 0 deletes it
end

-- Gives {} for a host that was taken, or else the milliseconds to wait (0: not known) and its Crawl-delay.
local function take_host(host, crawl_delay, gap_ms, hold_ms)
    local key = HOST .. host
    local holder, known_delay = unpack(call('HMGET', key, 'holder', 'crawl_delay'))
    if not holder then
        if hold_ms == 0 then close_host(key, '', crawl_delay, gap_ms) else close_host(key, me, crawl_delay, hold_ms) end
        return {}
    end
    if holder == '' then return {call('PTTL', key), known_delay} end
    if not is_alive(holder) then close_host(key, '', known_delay, gap_ms) end
    return {0, known_delay}
end

local function free_host(host, crawl_delay, wait_ms)
    local key = HOST .. host
    local holder = call('HGET', key, 'holder') or ''
    if holder == me or (holder == '' and wait_ms > math.max(0, call('PTTL', key))) then
        close_host(key, '', crawl_delay, wait_ms)
    end
end

function op.pace(freed, wanted)
    for _, host in ipairs(cjson.decode(freed)) do free_host(unpack(host)) end
    local answers = {}
    for i, host in ipairs(cjson.decode(wanted)) do answers[i] = take_host(unpack(host)) end
    return answers
end
