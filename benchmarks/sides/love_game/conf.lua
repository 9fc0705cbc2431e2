function love.conf(t)
    t.window.vsync = 0
    t.modules.audio, t.modules.sound, t.modules.joystick = false, false, false
end

-- The default handler shows the error in the window and waits there.
function love.errorhandler(message)
    print(message)
    os.exit(1)
end
