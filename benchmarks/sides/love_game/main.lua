-- Bouncing sprites in a streamed SpriteBatch, with their state in an FFI array for LuaJIT.
-- Each line on stdin names a command, and gets one line back.
local ffi = require("ffi")
local graphics = love.graphics

local function read(path)
    local file = assert(io.open(path, "rb"))
    local bytes = file:read("*a")
    file:close()
    return bytes
end

local width, height, size = unpack(love.arg.parseGameArguments(arg))
width, height, size = tonumber(width), tonumber(height), tonumber(size)

local state = read("sprites.bin")
local count = #state / 16
local sprites = ffi.new("struct { float x, y, vx, vy; }[?]", count)
ffi.copy(sprites, state, #state)

local image = graphics.newImage(love.image.newImageData(size, size, "rgba8", read("image.bin")))
local batch = graphics.newSpriteBatch(image, count, "stream")
local canvas = graphics.newCanvas(width, height, { dpiscale = 1 })
local commands = {}

function commands.frame()
    local add = batch.add
    batch:clear()
    for i = 0, count - 1 do
        local s = sprites[i]
        local x, y = s.x + s.vx, s.y + s.vy
        s.x, s.y = x, y
        if x < 0 or x > width then s.vx = -s.vx end
        if y < 0 or y > height then s.vy = -s.vy end
        add(batch, x, y)
    end
    graphics.setCanvas(canvas)
    graphics.clear(0, 0, 0, 1)
    graphics.draw(batch, -size / 2, -size / 2)
    graphics.setCanvas()
end

-- LÖVE has no glFinish, but reading one pixel waits as well.
function commands.finish()
    canvas:newImageData(1, 1, 0, 0, 1, 1)
end

function commands.picture()
    local file = assert(io.open("picture.bin", "wb"))
    file:write(canvas:newImageData():getString())
    file:close()
end

function commands.version()
    return ("%d.%d"):format(love.getVersion())
end

function commands.driver()
    local _, version, _, device = graphics.getRendererInfo()
    return device .. ", " .. version
end

function love.run()
    for command in io.lines() do
        print("ok " .. (commands[command]() or ""))
        io.stdout:flush()
    end
    return function() return 0 end
end
