# A bare `latexmk` builds tex/main.tex into build/main.pdf.
@default_files = ('tex/main.tex');
$pdf_mode = 1;  # pdflatex; pgfpress reads this line too (4 is LuaLaTeX, 5 is XeLaTeX)
$do_cd = 1;
$out_dir = '../build';
$pdflatex = 'pdflatex -interaction=nonstopmode -file-line-error %O %S';

# latexmk cannot see the data behind a figure, so ask pgfpress, and speak last.
if (-e 'build.py' and not $ENV{PGFPRESS_FRESH}) {
    my $python = $^O eq 'MSWin32' ? 'python' : 'python3';
    my $stale = join '', grep { /^stale / } `$python build.py status 2>&1`;
    my $warning = "\nWARNING: these figures are stale. Run `python build.py` first.\n$stale";
    if ($stale) { eval 'END { warn $warning }'; }
}
