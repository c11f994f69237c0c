defaults: [custom, _self_]

name: fudan
encoding: gb18030
local: fudan
source: Get the folder of class folders (C3-Art, C4-Literature, ...) from https://github.com/GenTang/intro_ds
note: The Fudan corpus is by Li Ronglu, Fudan University. Its catalogue headers name the class, so they are cut.
mark: '【\s*(?:文献号|原文出处|分\s*类\s*[名号])\s*】'
strip:
  # The catalogue header, up to the body.
  - '\A\s*【\s*(?:文献号|日\s*期)\s*】(?s:.*?)【\s*正\s*文\s*】'
  # A few headers have no body mark after them. The fields that name the class end at the title.
  - '\A\s*【\s*文献号\s*】(?s:.*?)【\s*标\s*题\s*】'
  # A few files hold a second article, with its own header.
  - '【原文出处】(?s:.{0,1000}?)【\s*正\s*文\s*】'
