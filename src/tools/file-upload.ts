import { z } from 'zod';
import { defineTool, target } from './tool.ts';

export const fileUpload = defineTool({
  name: 'browser_file_upload',
  verb: 'upload',
  description:
    'Give files from the upload folder to a file input, its button, or the open chooser.',
  effect: 'acts',
  args: {
    paths: z.array(z.string().min(1).max(4096)).max(100).optional(),
    target: target.optional(),
  },
  positional: ['paths'],
  handle: (call, { paths = [], target: named }) => call.desk.uploads.give(call, paths, named),
});
