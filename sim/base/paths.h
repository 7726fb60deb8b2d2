// Paths and folders. Paths are compared as text, without following links.
#pragma once

#include <glib.h>
#include <stdbool.h>

// The part of `path` below `folder`, "" if they are the same, or NULL. Both are canonical.
const char *path_within(const char *folder, const char *path);
// The way from `folder` to `path`, with ".." where it has to go up. The caller frees it.
char *path_relative(const char *folder, const char *path);
// Canonical, and relative if it lies below the current folder. The caller frees it.
char *path_for_user(const char *path);
// The same, but from the top of the checkout where a CI job names one. The caller frees it.
char *path_in_checkout(const char *path);

bool folder_has(const char *folder, const char *name);

// Given each entry of a folder, at `depth` 1 for the folder that was asked for. For a folder it
// returns whether to go into it.
typedef bool FolderVisitor(const char *path, bool is_folder, unsigned depth, void *context);

// Goes through a tree in the order of its names' bytes. It leaves out hidden entries, installed
// packages and a link that leads back up. False if a folder cannot be read.
bool folder_walk(const char *folder, FolderVisitor *visit, void *context, GError **error);
