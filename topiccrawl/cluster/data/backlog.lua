-- Leases and budgets. An operation that gives nothing back tells the worker that its round has ended.

local function budget_of(group) return cjson.decode(call('HGET', BUDGETS, group) or '[]') end

-- A spent group stays in GROUPS, so that nothing wakes it again and its queue is found when clearing up.
local function can_go_on(group)
    if call('EXISTS', QUEUE .. group) == 0 then
        call('SREM', GROUPS, group)
        return false
    end
    local budget = budget_of(group)
    return #budget == 0 or math.min(unpack(budget)) > 0
end

local function next_group()
    while true do
        local group = call('LINDEX', WAITING, 0)
        if not group or can_go_on(group) then return group end
        call('LPOP', WAITING)
    end
end

local function batches_out()
    local total = 0
    for _, count in ipairs(call('HVALS', HELD)) do total = total + count end
    return total
end

function op.clear()
    if not in_round() then return end
    clear_backlog()
    return 1
end

function op.set_budgets(budgets)
    if not in_round() then return end
    for group, budget in pairs(cjson.decode(budgets)) do call('HSET', BUDGETS, group, budget) end
    return 1
end

function op.wake(groups)
    for _, group in ipairs(cjson.decode(groups)) do
        if call('SADD', GROUPS, group) == 1 then call('RPUSH', WAITING, group) end
    end
    return 1
end

-- Takes back finished batches, and leases up to `wanted` groups within the worker's share.
-- Gives the number of queued tasks and of groups with work, then each leased group with its budget.
function op.exchange(released, more_queued, wanted)
    if not in_round() then return end
    local returned = 0
    for _, batch in ipairs(cjson.decode(released)) do
        local group, budget = batch[1], batch[2]
        if budget ~= '' then call('HSET', BUDGETS, group, budget) end
        if can_go_on(group) then call('RPUSH', WAITING, group) end
        returned = returned + 1
    end
    local mine = call('HINCRBY', HELD, me, 0 - returned)
    local queued = call('HINCRBY', STATE, 'queued', more_queued)
    next_group()
    local active = batches_out() + call('LLEN', WAITING)
    local share = math.ceil(active / call('SCARD', WORKERS))
    local reply = {queued, active}
    while #reply - 2 < math.min(wanted, share - mine) and next_group() do
        local group = call('LPOP', WAITING)
        call('HINCRBY', HELD, me, 1)
        table.insert(reply, {group, unpack(budget_of(group))})
    end
    return reply
end

function op.set_allowance(pages, failures)
    if not in_round() then return end
    call('HDEL', STATE, 'pages', 'failures')
    if pages then call('HSET', STATE, 'pages', pages, 'failures', failures) end
    return 1
end

-- Settles reservations and makes one if it is wanted. Gives whether it was made, and the room (-1: no limit).
function op.account(settled, pages, failures, wanted)
    if not in_round() then return end
    if not get('pages') then return {1, -1} end
    charge(pages, failures)
    call('HINCRBY', RESERVED, me, 0 - settled)
    local room = math.max(0, math.min(get('pages'), get('failures')))
    local free = room
    for _, count in ipairs(call('HVALS', RESERVED)) do free = free - count end
    if wanted ~= '1' or free <= 0 then return {0, room} end
    call('HINCRBY', RESERVED, me, 1)
    return {1, room}
end
