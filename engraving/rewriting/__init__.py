"""All the music that castoff writes: split staves, cues, tacets and marks for everyone."""
