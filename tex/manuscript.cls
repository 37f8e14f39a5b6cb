% A plain two-column class with the measures and typefaces of PNAS: 178 mm of text in 87 mm
% columns, Latin Modern for text and maths, and 7 pt Helvetica scaled by 0.95 for captions.
% Like the publisher's class, it takes the abstract before \maketitle and sets the BibTeX style.
\NeedsTeXFormat{LaTeX2e}
\ProvidesClass{manuscript}
\LoadClass[twocolumn,letterpaper]{article}
\RequirePackage[T1]{fontenc}
\RequirePackage{lmodern}
\RequirePackage[scaled=0.95]{helvet}

\renewcommand\normalsize{\@setfontsize\normalsize{9}{11}}
\renewcommand\small{\@setfontsize\small{8}{10}}
\renewcommand\footnotesize{\@setfontsize\footnotesize{7}{9}}
\normalsize

\setlength\textwidth{178mm}
\setlength\columnsep{4mm}
\setlength\textheight{240mm}
\setlength\oddsidemargin{\dimexpr(\paperwidth-\textwidth)/2-1in}
\setlength\topmargin{\dimexpr18mm-1in-\headheight-\headsep}
\setlength\footskip{9mm}
\emergencystretch=2em
\raggedbottom

% Wide figures may fill most of a page, and start at its top when they have it to themselves.
\renewcommand\dbltopfraction{0.9}
\renewcommand\dblfloatpagefraction{0.7}
\renewcommand\textfraction{0.07}
\setlength\@dblfptop{0pt}
\setlength\@dblfpsep{22pt}
\setlength\abovecaptionskip{6pt}

\renewcommand\figurename{Fig.}
\long\def\@makecaption#1#2{%
  \vskip\abovecaptionskip
  {\normalfont\sffamily\footnotesize\textbf{#1.} #2\par}}

\renewcommand\section{\@startsection{section}{1}{\z@}{-2.5ex plus -1ex}{0.8ex}%
  {\normalfont\sffamily\bfseries\fontsize{10}{12}\selectfont}}

\newsavebox\manuscript@abstract
\renewenvironment{abstract}
  {\global\setbox\manuscript@abstract\vbox\bgroup
   \hsize\textwidth\normalfont\sffamily\bfseries\small\noindent\ignorespaces}
  {\par\egroup}
\def\@maketitle{%
  {\raggedright\sffamily\bfseries\fontsize{20}{23}\selectfont\@title\par}%
  \vskip 10pt
  {\raggedright\sffamily\bfseries\def\and{\unskip, }\@author\par}%
  \vskip 6pt
  \box\manuscript@abstract
  \vskip 14pt}

\renewcommand\@cite[2]{(#1\if@tempswa, #2\fi)}
\renewcommand\@biblabel[1]{#1.}
\AddToHook{env/thebibliography/begin}{\sffamily\footnotesize}
\renewcommand\@openbib@code{\itemsep\z@\parsep\z@}
\bibliographystyle{unsrt}
