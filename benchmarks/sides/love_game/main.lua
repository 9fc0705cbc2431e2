-- Runs the scene that its first argument names. Each line on stdin names a command, and gets one line back.
local graphics = love.graphics

local function read(path)
    local file = assert(io.open(path, "rb"))
    local bytes = file:read("*a")
    file:close()
    return bytes
end

local name, width, height, size = unpack(love.arg.parseGameArguments(arg))
width, height, size = tonumber(width), tonumber(height), tonumber(size)

local image = graphics.newImage(love.image.newImageData(size, size, "rgba8", read("image.bin")))
local scene = require(name)(image, read("state.bin"), width, height)
local canvas = graphics.newCanvas(width, height, { dpiscale = 1 })
local commands = { count = scene.count }

function commands.frame()
    scene.update()
    graphics.setCanvas(canvas)
    graphics.clear(0, 0, 0, 1)
    scene.draw()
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
