# Draws chart.png from points.tsv, whose columns are a line's number, its label and a ratio.
set datafile separator tab
stats 'points.tsv' using 1 nooutput
lines = STATS_max

set terminal pngcairo size 1000, 130 + 46 * lines font 'sans,11' noenhanced
set output 'chart.png'
set title 'Speed over the best peer: a point for each row of a benchmark'
set logscale x 2
set format x '%gx'
set yrange [lines + 0.6 : 0.4]
set offsets graph 0.02, graph 0.02, 0, 0
set border 1
set tics nomirror scale 0
set grid xtics linecolor '#dddddd' linetype 1
set key below
set arrow from 1, graph 0 to 1, graph 1 nohead linewidth 1.5 linecolor '#444444'

spread(row) = (int(row) * 7 % 13 - 6) / 22.0
ahead(ratio) = ratio >= 1 ? ratio : NaN
behind(ratio) = ratio < 1 ? ratio : NaN
plot 'points.tsv' using 3 : 1 : ytic(2) with dots linecolor '#ffffffff' notitle, \
    '' using (ahead($3)) : ($1 + spread($0)) pointtype 7 pointsize 0.8 linecolor '#501f6fb2' title 'faster', \
    '' using (behind($3)) : ($1 + spread($0)) pointtype 7 pointsize 0.8 linecolor '#30d1495b' title 'slower'
