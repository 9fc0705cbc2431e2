"""Reading what Tiled saves. Imported with the first map, as it brings in pytiled-parser."""
