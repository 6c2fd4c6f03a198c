# Everybody reads. Members edit, upload and delete.
*	@ALL	1
*	@user	16
