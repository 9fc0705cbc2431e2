-- Bouncing sprites in a streamed SpriteBatch, with their state in an FFI array for LuaJIT.
local ffi = require("ffi")

return function(image, state, width, height)
    local count = #state / 16
    local sprites = ffi.new("struct { float x, y, vx, vy; }[?]", count)
    ffi.copy(sprites, state, #state)
    local batch = love.graphics.newSpriteBatch(image, count, "stream")
    local scene = {}

    function scene.update()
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
    end

    function scene.draw()
        love.graphics.draw(batch, -image:getWidth() / 2, -image:getHeight() / 2)
    end

    return scene
end
