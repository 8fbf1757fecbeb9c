# The font of the viewer and of captions is built into the program, so that every way of installing has it.
find_file(FRAMELANE_FONT OpenSans-Regular.ttf
  PATHS $ENV{CONDA_PREFIX}/fonts /usr/share/fonts
  PATH_SUFFIXES truetype/open-sans open-sans TTF truetype
  DOC "Open Sans, from the package fonts-open-sans, or another TrueType font")
framelane_need(FRAMELANE_FONT fonts-open-sans)
