-- A ParticleSystem. `state` is a Lua table of its settings.
return function(image, state)
    local given = assert(loadstring("return " .. state))()
    local system = love.graphics.newParticleSystem(image, given.count)
    system:setPosition(unpack(given.position))
    system:setEmissionRate(given.rate)
    system:setParticleLifetime(unpack(given.lifespan))
    system:setDirection(math.pi / 2)
    system:setSpeed(unpack(given.speed))
    system:setLinearAcceleration(0, given.gravity, 0, given.gravity)
    system:setSizes(unpack(given.scales))
    system:setColors(unpack(given.colors))
    local scene = {}

    function scene.update()
        system:update(given.dt)
    end

    function scene.draw()
        love.graphics.setBlendMode("add")
        love.graphics.draw(system)
    end

    function scene.count()
        return system:getCount()
    end

    for _ = 1, given.prewarm / given.dt do
        scene.update()
    end
    return scene
end
