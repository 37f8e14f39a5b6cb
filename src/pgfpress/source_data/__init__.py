"""The numbers that a figure shows, read back from its artists.

`artists` turns what is drawn on one axes into marks: lines, points, bars and ranges in data
coordinates. `distributions` recognises box plots and violins among them, `ranges` gives each error
bar or band to its points, and `legends` names each mark after the key that looks like it. `rows`
makes one table of them, with `scales` turning positions back into numbers, categories and dates.
`heat_maps` adds the cells of a colour map. Whatever no such table can hold, such as a photograph,
is listed as uncovered, unless the script has `given` a table for that panel.
"""
