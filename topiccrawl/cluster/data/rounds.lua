-- Who takes part in a crawl, and whose turn it is. The .lua files are joined into one script, this one first.
-- A round is one plan and the fetching of it. A wave takes one round, and more where something broke.

local op = {}
local crawl, me = KEYS[1], ARGV[2]
local call = redis.call

local STATE = crawl .. 'state'        -- hash: job, phase, wave, the allowance and counters
local WORKERS = crawl .. 'workers'    -- set
local BUSY = crawl .. 'busy'          -- hash: worker -> 1 in this round, 0 while it winds down an ended one
local HELD = crawl .. 'held'          -- hash: worker -> batches that it has out
local RESERVED = crawl .. 'reserved'  -- hash: worker -> pages of the allowance that it has in flight
local GROUPS = crawl .. 'groups'      -- set of the groups that are waiting, out or spent
local WAITING = crawl .. 'waiting'    -- list of groups
local BUDGETS = crawl .. 'budgets'    -- hash: group -> [pages, failures]
local SEEN = crawl .. 'seen'          -- scrapy-redis's duplicate filter
local QUEUE = crawl .. 'q:'           -- and its priority queue, one for each group
local ALIVE = 'topiccrawl:worker:'    -- expires unless the worker's heartbeat renews it

local function get(field) return call('HGET', STATE, field) end
local function is_alive(worker) return call('EXISTS', ALIVE .. worker) == 1 end
local function in_round() return call('HGET', BUSY, me) == '1' end
local function is_over() return get('phase') == 'finished' or get('phase') == 'failed' end
local function now() return tonumber(call('TIME')[1]) end

local function clear_backlog()
    for _, group in ipairs(call('SMEMBERS', GROUPS)) do call('UNLINK', QUEUE .. group) end
    call('UNLINK', GROUPS, WAITING, BUDGETS, SEEN, HELD, RESERVED)
    call('HDEL', STATE, 'queued')
end

local function charge(pages, failures)
    if get('pages') then
        call('HINCRBY', STATE, 'pages', 0 - pages)
        call('HINCRBY', STATE, 'failures', 0 - failures)
    end
end

-- The groups of a dead worker stay stopped, and what it had in flight counts as spent, until the next plan.
local function drop_the_dead()
    for _, worker in ipairs(call('SMEMBERS', WORKERS)) do
        if not is_alive(worker) then
            local in_flight = call('HGET', RESERVED, worker) or 0
            charge(in_flight, in_flight)
            call('HDEL', RESERVED, worker)
            call('HDEL', HELD, worker)
            call('SREM', WORKERS, worker)
            if call('HDEL', BUSY, worker) == 1 then call('HSETNX', STATE, 'damaged_at', now()) end
        end
    end
    if call('EXISTS', WORKERS) == 0 then
        clear_backlog()
        call('UNLINK', STATE, BUSY)
    end
end

local function end_round()
    if not is_over() then call('HSET', STATE, 'phase', 'broken') end
    for _, worker in ipairs(call('HKEYS', BUSY)) do call('HSET', BUSY, worker, 0) end
end

-- Also brings a worker back after Redis has lost it.
local function attend(job, timeout_ms, broke)
    call('SET', ALIVE .. me, 1, 'PX', timeout_ms)
    call('SADD', WORKERS, me)
    call('HSETNX', STATE, 'job', job)
    drop_the_dead()
    if broke == '1' then end_round() end
end

-- Gives the running job, which is joined only if it is this worker's; or '' while an ended crawl's workers leave.
function op.join(job, timeout_ms)
    drop_the_dead()
    if is_over() then return '' end
    if (get('job') or job) == job then attend(job, timeout_ms) end
    return get('job')
end

function op.beat(job, timeout_ms, broke, busy)
    attend(job, timeout_ms, broke)
    if busy == '1' then call('HSETNX', BUSY, me, 0) end
    local damaged_at = get('damaged_at')
    if damaged_at and get('phase') == 'fetching' and now() - damaged_at > tonumber(get('stall_seconds')) then
        end_round()
    end
    return 1
end

-- Takes the phase that this worker's last order led to, with the fields that go with it, and gives the next order.
function op.report(job, timeout_ms, broke, phase, ...)
    attend(job, timeout_ms, broke)
    if phase ~= '' and in_round() then call('HSET', STATE, 'phase', phase, ...) end
    call('HDEL', BUSY, me)
    phase = get('phase')
    if is_over() then return {phase, get('error') or ''} end
    if phase ~= 'fetching' and call('EXISTS', BUSY) == 1 then return {'wait', ''} end
    call('HSET', BUSY, me, 1)
    if phase == 'fetching' then return {'fetch', get('wave')} end
    local completed = phase == 'drained' and not get('damaged_at') and get('wave') or ''
    call('HSET', STATE, 'phase', 'planning')
    call('HDEL', STATE, 'damaged_at')
    return {'plan', completed}
end

function op.memo() return get('memo') or '{}' end

function op.leave()
    call('DEL', ALIVE .. me)
    drop_the_dead()
    return 1
end
