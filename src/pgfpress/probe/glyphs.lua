-- LuaTeX reports a missing glyph only when it ships the page, so look through the box instead.
local characters = {}

local function check(head)
  for item in node.traverse(head) do
    if item.id == node.id("glyph") and item.font > 0 then
      characters[item.font] = characters[item.font]
        or (font.getfont(item.font) or font.fonts[item.font]).characters
      if not characters[item.font][item.char] then
        texio.write_nl(("Missing character: There is no U+%04X in font %s!\n"):format(
          item.char, tex.fontname(item.font)))
      end
    elseif item.id == node.id("hlist") or item.id == node.id("vlist") then
      check(item.head)
    elseif item.id == node.id("disc") then
      check(item.replace)
    end
  end
end

return check
